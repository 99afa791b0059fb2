// Sends each line of standard input to Zerobus as a JSON record, and says `ok ID` once the record is durable.
import { RecordType, ZerobusSdk, type ZerobusStream } from "@databricks/zerobus-ingest-sdk";
import { createInterface } from "node:readline";

const flushEvery = 20;

async function main(address: string, tableName: string): Promise<void> {
  const sdk = new ZerobusSdk(address, address);
  let stream = await sdk.createStream({ tableName }, "client-id", "client-secret", { recordType: RecordType.Json });
  const unconfirmed: string[] = [];

  // If the stream has failed, a new one takes over its unacknowledged records. To close it first would discard them.
  async function retry(action: (stream: ZerobusStream) => Promise<unknown>): Promise<void> {
    for (;;) {
      try {
        await action(stream);
        return;
      } catch (error) {
        console.error(String(error));
        stream = await sdk.recreateStream(stream);
      }
    }
  }

  async function confirm(): Promise<void> {
    await retry((current) => current.flush());
    for (const id of unconfirmed.splice(0)) console.log("ok", id);
  }

  for await (const line of createInterface({ input: process.stdin })) {
    await retry((current) => current.ingestRecordOffset(line));
    if (unconfirmed.push(JSON.parse(line).id) === flushEvery) await confirm();
  }
  await confirm();
  await stream.close();
}

main(process.argv[2], process.argv[3]);
