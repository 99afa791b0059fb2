import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TimeoutException;

/** Copies one topic to another exactly once. After a fatal error it ends, and must be started again. */
public class Pipeline {
  public static void main(String[] args) {
    var settings = Common.settings(args);
    settings.putIfAbsent("transactional.id", "pipeline");
    settings.putIfAbsent("transaction.timeout.ms", "10000");
    try (var shutdown = new Common.Shutdown();
        var producer = Common.producer(settings);
        var consumer = Common.consumer(settings, "pipelines")) {
      retry(producer::initTransactions);
      consumer.subscribe(List.of(args[1]));
      while (!shutdown.requested) {
        var records = consumer.poll(Duration.ofMillis(200));
        if (records.isEmpty()) continue;
        producer.beginTransaction();
        try {
          var offsets = new HashMap<TopicPartition, OffsetAndMetadata>();
          for (var record : records) {
            producer.send(new ProducerRecord<>(args[2], record.key(), record.value()));
            offsets.put(
                new TopicPartition(record.topic(), record.partition()),
                new OffsetAndMetadata(record.offset() + 1, record.leaderEpoch(), ""));
          }
          producer.sendOffsetsToTransaction(offsets, consumer.groupMetadata());
          retry(producer::commitTransaction);
        } catch (ProducerFencedException | OutOfOrderSequenceException | AuthorizationException e) {
          throw e;
        } catch (KafkaException e) {
          System.err.println(e);
          retry(producer::abortTransaction);
          for (var partition : records.partitions()) {
            consumer.seek(partition, records.records(partition).get(0).offset());
          }
        }
      }
    }
  }

  /** A call that has timed out may still take effect, so only the same call may follow it. */
  private static void retry(Runnable call) {
    while (true) {
      try {
        call.run();
        return;
      } catch (TimeoutException e) {
        System.err.println(e);
      }
    }
  }
}
