import java.util.Properties;
import java.util.Scanner;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Each line of its input is a topic and a value, which it sends once. It prints what the producer reports. */
public class Send {
  public static void main(String[] args) {
    var settings = new Properties();
    for (String word : args) {
      String[] parts = word.split("=", 2);
      settings.put(parts[0], parts[1]);
    }
    try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      for (var lines = new Scanner(System.in); lines.hasNextLine(); ) {
        String[] words = lines.nextLine().split(" ");
        producer.send(
            new ProducerRecord<>(words[0], words[1]),
            (where, error) -> System.out.println(words[1] + (error == null ? " delivered" : " failed")));
      }
    }
  }
}
