// Sends each line of standard input to Kafka, and says `ok ID` or `failed ID` once it knows which.
import { createInterface } from "node:readline";
import kafkajs from "kafkajs";

const [address, topic] = process.argv.slice(2);
const kafka = new kafkajs.Kafka({ brokers: [address], logLevel: kafkajs.logLevel.WARN });
const producer = kafka.producer({
  idempotent: true,
  maxInFlightRequests: 1,
  // If it gave a record up, the next would get the same sequence number, and could be dropped as a duplicate.
  retry: { retries: Number.MAX_SAFE_INTEGER, maxRetryTime: 2000 },
  createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
});
await producer.connect();
for await (const value of createInterface({ input: process.stdin })) {
  const { id, key } = JSON.parse(value);
  try {
    await producer.send({ topic, acks: -1, messages: [{ key, value }] });
    console.log(`ok ${id}`);
  } catch (error) {
    console.log(`failed ${id} ${error}`);
  }
}
await producer.disconnect();
