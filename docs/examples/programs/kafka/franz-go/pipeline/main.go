// Copies one topic to another exactly once. After a fatal error it ends, and must be started again.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

func main() {
	name := "pipeline"
	if len(os.Args) > 4 {
		name = strings.TrimPrefix(os.Args[4], "transactional.id=")
	}
	session, err := kgo.NewGroupTransactSession(
		kgo.SeedBrokers(os.Args[1]),
		kgo.ConsumeTopics(os.Args[2]),
		kgo.DefaultProduceTopic(os.Args[3]),
		kgo.AllowAutoTopicCreation(),
		kgo.TransactionalID(name),
		kgo.TransactionTimeout(10*time.Second),
		kgo.ConsumerGroup("pipelines"),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.SessionTimeout(10*time.Second),
	)
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	ctx := context.Background()
	running, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()
	for running.Err() == nil {
		fetches := session.PollFetches(running)
		fetches.EachError(func(_ string, _ int32, err error) { log.Print(err) })
		if fetches.Empty() {
			continue
		}
		if err := session.Begin(); err != nil {
			log.Fatal(err)
		}
		sent := kgo.AbortingFirstErrPromise(session.Client())
		fetches.EachRecord(func(record *kgo.Record) {
			session.Produce(ctx, kgo.KeySliceRecord(record.Key, record.Value), sent.Promise())
		})
		// If it aborts, the session goes back to the committed offsets.
		if _, err := session.End(ctx, sent.Err() == nil); err != nil {
			log.Fatal(err)
		}
	}
}
