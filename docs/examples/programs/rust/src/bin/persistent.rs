//! Sends each line of standard input on a persistent stream, which stores it once however often the connection breaks.

use databricks_zerobus_ingest_sdk::ZerobusSdk;
use tokio::io::{stdin, AsyncBufReadExt, BufReader};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let (address, table) = (&arguments[1], &arguments[2]);
    let sdk = ZerobusSdk::builder().endpoint(address).unity_catalog_url(address).build()?;
    let builder = sdk.persistent_stream_builder().table(table).oauth("client-id", "client-secret");
    // A second stream would repeat what the first has stored, so this one never gives up.
    let mut stream = builder.json().recovery_retries(1000).build().await?;

    let mut lines = BufReader::new(stdin()).lines();
    while let Some(line) = lines.next_line().await? {
        stream.ingest_record_offset(line).await?;
    }
    stream.flush().await?;
    Ok(stream.close().await?)
}
