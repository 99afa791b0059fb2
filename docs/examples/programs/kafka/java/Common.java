import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** What the programs share: their settings, and an orderly end on SIGTERM. */
final class Common {
  /** The first argument is the address, and each KEY=VALUE is a setting. */
  static Properties settings(String[] args) {
    var settings = new Properties();
    settings.put("bootstrap.servers", args[0]);
    for (String word : args) {
      String[] parts = word.split("=", 2);
      if (parts.length == 2) settings.put(parts[0], parts[1]);
    }
    return settings;
  }

  static KafkaProducer<String, String> producer(Properties settings) {
    settings.putIfAbsent("acks", "all");
    settings.putIfAbsent("enable.idempotence", "true");
    return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }

  static KafkaConsumer<String, String> consumer(Properties settings, String group) {
    settings.putIfAbsent("group.id", group);
    settings.putIfAbsent("auto.offset.reset", "earliest");
    settings.putIfAbsent("isolation.level", "read_committed");
    settings.putIfAbsent("enable.auto.commit", "false");
    // With the consumer protocol, the broker sets it.
    if (!"consumer".equals(settings.get("group.protocol"))) settings.putIfAbsent("session.timeout.ms", "10000");
    return new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
  }

  /** Holds up the end of the JVM until it is closed. */
  static final class Shutdown implements AutoCloseable {
    private final CountDownLatch closed = new CountDownLatch(1);
    volatile boolean requested;

    Shutdown() {
      Runtime.getRuntime().addShutdownHook(new Thread(this::request));
    }

    private void request() {
      requested = true;
      try {
        closed.await();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }

    @Override
    public void close() {
      closed.countDown();
    }
  }
}
