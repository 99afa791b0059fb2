import com.databricks.zerobus.ZerobusException;
import com.databricks.zerobus.ZerobusJsonStream;
import com.databricks.zerobus.ZerobusSdk;
import java.io.BufferedReader;
import java.io.InputStreamReader;

/** Recovers from a failed stream as the SDK's manual says: close, then recreateStream. */
public class Recreates {
  public static void main(String[] arguments) throws Exception {
    ZerobusSdk sdk = new ZerobusSdk(arguments[0], arguments[0]);
    ZerobusJsonStream stream = sdk.createJsonStream(arguments[1], "client-id", "client-secret").join();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      try {
        stream.ingestRecordOffset(line);
      } catch (ZerobusException error) {
        stream.close();
        stream = sdk.recreateStream(stream).join();
        stream.ingestRecordOffset(line);
      }
    }
    stream.flush();
    stream.close();
  }
}
