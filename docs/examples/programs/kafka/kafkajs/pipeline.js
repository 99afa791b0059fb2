// Copies one topic to another exactly once. After an error it ends, and must be started again.
// Run only one: KafkaJS does not tell the broker which member of the group commits, so the broker cannot fence it.
import kafkajs from "kafkajs";

const [address, source, sink] = process.argv.slice(2);
const groupId = "pipelines";
const kafka = new kafkajs.Kafka({ brokers: [address], logLevel: kafkajs.logLevel.WARN });
const producer = kafka.producer({
  transactionalId: "pipeline",
  transactionTimeout: 10000,
  idempotent: true,
  maxInFlightRequests: 1,
  createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
});
const consumer = kafka.consumer({ groupId, sessionTimeout: 10000, maxWaitTimeInMs: 500 });

async function copy({ topic, partition, messages }) {
  const transaction = await producer.transaction();
  await transaction.send({ topic: sink, messages: messages.map(({ key, value }) => ({ key, value })) });
  const offset = String(BigInt(messages.at(-1).offset) + 1n);
  await transaction.sendOffsets({ consumerGroupId: groupId, topics: [{ topic, partitions: [{ partition, offset }] }] });
  await transaction.commit();
}

// The next start settles the transaction, and goes on from the committed offsets.
function fail(error) {
  console.error(error);
  process.exit(1);
}

consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || fail(payload.error));
process.once("SIGTERM", () => consumer.disconnect().then(() => process.exit(0)));
await producer.connect();
// The first transaction fences the last start's producer. That must come before the consumer asks for its offsets.
await (await producer.transaction()).abort();
await consumer.connect();
await consumer.subscribe({ topics: [source], fromBeginning: true });
await consumer.run({ autoCommit: false, eachBatch: ({ batch }) => copy(batch).catch(fail) });
