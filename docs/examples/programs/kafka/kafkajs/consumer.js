// Prints each record of a topic. The library commits its offset once `eachMessage` has returned.
import { setTimeout } from "node:timers/promises";
import kafkajs from "kafkajs";

const [address, topic] = process.argv.slice(2);
const kafka = new kafkajs.Kafka({ brokers: [address], logLevel: kafkajs.logLevel.WARN });
const consumer = kafka.consumer({ groupId: "printers", sessionTimeout: 10000, maxWaitTimeInMs: 500 });
consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));
process.once("SIGTERM", () => consumer.disconnect().then(() => process.exit(0)));
await consumer.connect();
// The topic may not exist yet. The first try creates it, but fails.
const subscribe = () => consumer.subscribe({ topics: [topic], fromBeginning: true });
await subscribe().catch(() => setTimeout(1000).then(subscribe));
await consumer.run({ eachMessage: async ({ message }) => console.log(message.value.toString()) });
