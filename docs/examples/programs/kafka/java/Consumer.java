import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.TimeoutException;

/** Prints each record of a topic, and commits its offset afterwards. */
public class Consumer {
  public static void main(String[] args) {
    try (var shutdown = new Common.Shutdown();
        var consumer = Common.consumer(Common.settings(args), "printers")) {
      consumer.subscribe(List.of(args[1]));
      while (!shutdown.requested) {
        var records = consumer.poll(Duration.ofMillis(200));
        records.forEach(record -> System.out.println(record.value()));
        try {
          if (!records.isEmpty()) consumer.commitSync();
        } catch (CommitFailedException | RebalanceInProgressException | TimeoutException e) {
          System.err.println(e);
        }
      }
    }
  }
}
