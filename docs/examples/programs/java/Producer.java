import com.databricks.zerobus.ZerobusException;
import com.databricks.zerobus.ZerobusJsonStream;
import com.databricks.zerobus.ZerobusSdk;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;

/** Sends each line of standard input to Zerobus as a JSON record, and says `ok ID` once the record is durable. */
public class Producer {
  private static final int FLUSH_EVERY = 20;

  private interface Action {
    void run() throws ZerobusException;
  }

  private final ZerobusSdk sdk;
  private final String table;
  private final List<String> unconfirmed = new ArrayList<>();
  private ZerobusJsonStream stream;

  private Producer(String address, String table) {
    sdk = new ZerobusSdk(address, address);
    this.table = table;
    open();
  }

  private void open() {
    stream = sdk.createJsonStream(table, "client-id", "client-secret").join();
  }

  /** If the stream has failed, a new one takes over its unacknowledged records. */
  private void retry(Action action) throws ZerobusException {
    while (true) {
      try {
        action.run();
        return;
      } catch (ZerobusException error) {
        System.err.println(error);
        // In release 1.0.1 close discards them, so recreateStream, which needs a closed stream, would lose them all.
        List<String> unacked = stream.getUnackedRecords();
        stream.close();
        open();
        for (String record : unacked) {
          stream.ingestRecordOffset(record);
        }
      }
    }
  }

  private void send(String record) throws ZerobusException {
    retry(() -> stream.ingestRecordOffset(record));
    unconfirmed.add(record.split("\"")[3]);
    if (unconfirmed.size() == FLUSH_EVERY) {
      confirm();
    }
  }

  private void confirm() throws ZerobusException {
    retry(() -> stream.flush());
    unconfirmed.forEach(id -> System.out.println("ok " + id));
    unconfirmed.clear();
  }

  public static void main(String[] arguments) throws Exception {
    Producer producer = new Producer(arguments[0], arguments[1]);
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      producer.send(line);
    }
    producer.confirm();
    producer.stream.close();
    producer.sdk.close();
  }
}
