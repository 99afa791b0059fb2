// Sends each line of standard input to Kafka, and says `ok ID` or `failed ID` once it knows which.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/twmb/franz-go/pkg/kgo"
)

func main() {
	// Idempotence and acks=all are the defaults.
	client, err := kgo.NewClient(kgo.SeedBrokers(os.Args[1]), kgo.DefaultProduceTopic(os.Args[2]))
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	ctx := context.Background()
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var record struct{ ID, Key string }
		if err := json.Unmarshal(lines.Bytes(), &record); err != nil {
			log.Fatal(err)
		}
		client.Produce(ctx, kgo.KeyStringRecord(record.Key, lines.Text()), func(_ *kgo.Record, err error) {
			if err != nil {
				fmt.Println("failed", record.ID, err)
			} else {
				fmt.Println("ok", record.ID)
			}
		})
	}
	if err := client.Flush(ctx); err != nil {
		log.Fatal(err)
	}
}
