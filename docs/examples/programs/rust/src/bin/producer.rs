//! Sends each line of standard input to Zerobus as a JSON record, and says `ok ID` once the record is durable.

use databricks_zerobus_ingest_sdk::{ZerobusError, ZerobusResult, ZerobusSdk, ZerobusStream};
use serde_json::Value;
use tokio::io::{stdin, AsyncBufReadExt, BufReader};

const FLUSH_EVERY: usize = 20;

struct Producer {
    sdk: ZerobusSdk,
    stream: ZerobusStream,
    unconfirmed: Vec<String>,
}

impl Producer {
    /// A new stream takes over the unacknowledged records of the one that has failed.
    async fn recover(&mut self, error: ZerobusError) -> ZerobusResult<()> {
        eprintln!("{error}");
        let _ = self.stream.close().await;
        self.stream = self.sdk.recreate_stream(&self.stream).await?;
        Ok(())
    }

    async fn send(&mut self, id: &str, record: &str) -> ZerobusResult<()> {
        while let Err(error) = self.stream.ingest_record_offset(record.to_owned()).await {
            self.recover(error).await?;
        }
        self.unconfirmed.push(id.to_owned());
        if self.unconfirmed.len() == FLUSH_EVERY {
            self.confirm().await?;
        }
        Ok(())
    }

    async fn confirm(&mut self) -> ZerobusResult<()> {
        while let Err(error) = self.stream.flush().await {
            self.recover(error).await?;
        }
        for id in self.unconfirmed.drain(..) {
            println!("ok {id}");
        }
        Ok(())
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let (address, table) = (&arguments[1], &arguments[2]);
    let sdk = ZerobusSdk::builder().endpoint(address).unity_catalog_url(address).build()?;
    let stream = sdk.stream_builder().table(table).oauth("client-id", "client-secret").json().build().await?;
    let mut producer = Producer { sdk, stream, unconfirmed: Vec::new() };

    let mut lines = BufReader::new(stdin()).lines();
    while let Some(line) = lines.next_line().await? {
        let record: Value = serde_json::from_str(&line)?;
        producer.send(record["id"].as_str().ok_or("a record has no id")?, &line).await?;
    }
    producer.confirm().await?;
    Ok(producer.stream.close().await?)
}
