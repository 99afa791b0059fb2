// Sends each line of standard input to Zerobus as a JSON record, and says `ok ID` once the record is durable.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"os"

	zerobus "github.com/databricks/zerobus-sdk-go"
)

const flushEvery = 20

type producer struct {
	sdk         *zerobus.ZerobusSdk
	table       string
	stream      *zerobus.ZerobusStream
	unconfirmed []string
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func (p *producer) open() {
	options := zerobus.DefaultStreamConfigurationOptions()
	options.RecordType = zerobus.RecordTypeJson
	p.stream = must(p.sdk.CreateStream(zerobus.TableProperties{TableName: p.table}, "client-id", "client-secret", options))
}

// If the stream has failed, a new one takes over its unacknowledged records.
func (p *producer) retry(action func() error) {
	for err := action(); err != nil; err = action() {
		log.Print(err)
		unacked := must(p.stream.GetUnackedRecords())
		p.stream.Close()
		p.open()
		for _, record := range unacked {
			must(p.stream.IngestRecordOffset(record))
		}
	}
}

func (p *producer) confirm() {
	p.retry(func() error { return p.stream.Flush() })
	for _, id := range p.unconfirmed {
		fmt.Println("ok", id)
	}
	p.unconfirmed = nil
}

func main() {
	p := producer{sdk: must(zerobus.NewZerobusSdk(os.Args[1], os.Args[1])), table: os.Args[2]}
	p.open()
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var record struct{ ID string }
		must(0, json.Unmarshal(lines.Bytes(), &record))
		p.retry(func() error {
			_, err := p.stream.IngestRecordOffset(lines.Text())
			return err
		})
		if p.unconfirmed = append(p.unconfirmed, record.ID); len(p.unconfirmed) == flushEvery {
			p.confirm()
		}
	}
	p.confirm()
	must(0, p.stream.Close())
}
