import static org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.REPLACE_THREAD;

import java.util.List;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;

/** Counts the words of one topic exactly once, and writes each new total to another, with the word as its key. */
public class WordCount {
  public static void main(String[] args) {
    var settings = Common.settings(args);
    settings.putIfAbsent("application.id", "word-count");
    settings.putIfAbsent("processing.guarantee", "exactly_once_v2");
    settings.putIfAbsent("session.timeout.ms", "10000");
    settings.put("default.key.serde", Serdes.StringSerde.class);
    settings.put("default.value.serde", Serdes.StringSerde.class);

    var builder = new StreamsBuilder();
    builder.<String, String>stream(args[1])
        .flatMapValues(line -> List.of(line.split("\\W+")))
        .filter((key, word) -> !word.isEmpty())
        .groupBy((key, word) -> word)
        .count()
        .toStream()
        .mapValues(total -> total.toString())
        .to(args[2]);

    var streams = new KafkaStreams(builder.build(), settings);
    streams.setUncaughtExceptionHandler(error -> REPLACE_THREAD);
    Runtime.getRuntime().addShutdownHook(new Thread(streams::close));
    streams.start();
  }
}
