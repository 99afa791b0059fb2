// Copies one topic to another exactly once. After a failed transaction it ends, and must be started again.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/IBM/sarama"
)

const groupID = "pipelines"

type copier struct {
	sink     string
	producer sarama.SyncProducer
	turn     sync.Mutex // Each partition has a goroutine, and the producer has one transaction at a time.
}

func (*copier) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (*copier) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (c *copier) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	member := sarama.NewConsumerGroupMetadataFromSession(session, groupID, nil)
	for first := range claim.Messages() {
		c.turn.Lock()
		batch := []*sarama.ConsumerMessage{first}
		for range len(claim.Messages()) {
			batch = append(batch, <-claim.Messages())
		}
		// The next start settles the transaction, and goes on from the committed offsets.
		if err := c.copy(batch, member); err != nil {
			log.Fatal(err)
		}
		c.turn.Unlock()
	}
	return nil
}

func (c *copier) copy(batch []*sarama.ConsumerMessage, member *sarama.ConsumerGroupMetadata) error {
	var copies []*sarama.ProducerMessage
	for _, message := range batch {
		key, value := sarama.ByteEncoder(message.Key), sarama.ByteEncoder(message.Value)
		copies = append(copies, &sarama.ProducerMessage{Topic: c.sink, Key: key, Value: value})
	}
	if err := c.producer.BeginTxn(); err != nil {
		return err
	}
	if err := c.producer.SendMessages(copies); err != nil {
		return err
	}
	if err := c.producer.AddMessageToTxnWithGroupMetadata(batch[len(batch)-1], member, nil); err != nil {
		return err
	}
	return c.producer.CommitTxn()
}

func main() {
	config := sarama.NewConfig()
	config.Producer.RequiredAcks = sarama.WaitForAll
	config.Producer.Idempotent = true
	config.Net.MaxOpenRequests = 1 // Idempotence needs it.
	config.Producer.Retry.Max = 100
	config.Producer.Return.Successes = true
	config.Producer.Transaction.ID = "pipeline"
	config.Producer.Transaction.Timeout = 10 * time.Second
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	config.Consumer.Offsets.AutoCommit.Enable = false
	config.Consumer.IsolationLevel = sarama.ReadCommitted
	config.Consumer.Group.Session.Timeout = 10 * time.Second
	producer, err := sarama.NewSyncProducer([]string{os.Args[1]}, config)
	if err != nil {
		log.Fatal(err)
	}
	defer producer.Close()
	group, err := sarama.NewConsumerGroup([]string{os.Args[1]}, groupID, config)
	if err != nil {
		log.Fatal(err)
	}
	defer group.Close()

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	handler := &copier{sink: os.Args[3], producer: producer}
	for ctx.Err() == nil {
		if err := group.Consume(ctx, []string{os.Args[2]}, handler); err != nil {
			log.Print(err)
			time.Sleep(time.Second)
		}
	}
}
