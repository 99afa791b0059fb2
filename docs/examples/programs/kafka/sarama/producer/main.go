// Sends each line of standard input to Kafka, and says `ok ID` or `failed ID` once it knows which.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"sync"

	"github.com/IBM/sarama"
)

func main() {
	config := sarama.NewConfig()
	config.Producer.RequiredAcks = sarama.WaitForAll
	config.Producer.Idempotent = true
	config.Net.MaxOpenRequests = 1 // Idempotence needs it.
	config.Producer.Retry.Max = 100
	config.Producer.Return.Successes = true
	producer, err := sarama.NewAsyncProducer([]string{os.Args[1]}, config)
	if err != nil {
		log.Fatal(err)
	}

	var reports sync.WaitGroup
	reports.Go(func() {
		for message := range producer.Successes() {
			fmt.Println("ok", message.Metadata)
		}
	})
	reports.Go(func() {
		for failure := range producer.Errors() {
			fmt.Println("failed", failure.Msg.Metadata, failure.Err)
		}
	})
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var record struct{ ID, Key string }
		if err := json.Unmarshal(lines.Bytes(), &record); err != nil {
			log.Fatal(err)
		}
		producer.Input() <- &sarama.ProducerMessage{
			Topic:    os.Args[2],
			Key:      sarama.StringEncoder(record.Key),
			Value:    sarama.StringEncoder(lines.Text()),
			Metadata: record.ID,
		}
	}
	producer.AsyncClose()
	reports.Wait()
}
