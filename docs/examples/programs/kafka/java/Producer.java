import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Sends each line of standard input to Kafka, and says `ok ID` or `failed ID` once it knows which. */
public class Producer {
  public static void main(String[] args) throws IOException {
    var json = new ObjectMapper();
    var input = new BufferedReader(new InputStreamReader(System.in));
    try (var producer = Common.producer(Common.settings(args))) {
      for (String line; (line = input.readLine()) != null; ) {
        var record = json.readTree(line);
        String id = record.get("id").asText();
        producer.send(
            new ProducerRecord<>(args[1], record.get("key").asText(), line),
            (place, error) -> System.out.println(error == null ? "ok " + id : "failed " + id + " " + error));
      }
      producer.flush();
    }
  }
}
