import java.lang.reflect.Method;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.paimon.operation.PartitionExpire;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.partition.PartitionTimeExtractor;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchWriteBuilder;

/** Expiration, tags and branches: work that commits by itself. */
final class Upkeep {
    static Object expirePartitions(Request request) throws Exception {
        FileStoreTable table =
                request.table().copy(Map.of("partition.expiration-check-interval", "0 s"));
        PartitionExpire expiration = table.store().newPartitionExpire("judge", table);
        // Only this hidden method takes the time from its caller.
        Method expireAt =
                expiration.getClass().getDeclaredMethod("expire", LocalDateTime.class, long.class);
        expireAt.setAccessible(true);
        return expireAt.invoke(expiration, LocalDateTime.parse(request.text("now")),
                BatchWriteBuilder.COMMIT_IDENTIFIER);
    }

    /** The time that values-time gives each list of values, or null where they do not parse. */
    static List<Object> partitionTimes(Request request) {
        PartitionTimeExtractor extractor =
                new PartitionTimeExtractor(request.text("pattern"), request.text("formatter"));
        List<Object> times = new ArrayList<>();
        for (JsonNode partition : request.get("partitions")) {
            List<String> values = new ArrayList<>();
            partition.forEach(value -> values.add(value.textValue()));
            try {
                times.add(extractor.extract(request.texts("columns"), values).toString());
            } catch (DateTimeException unparsable) {
                times.add(null);
            }
        }
        return times;
    }

    static Object expireSnapshots(Request request) throws Exception {
        int keep = request.get("keep").intValue();
        ExpireConfig config = ExpireConfig.builder()
                                      .snapshotRetainMin(keep)
                                      .snapshotRetainMax(keep)
                                      .snapshotMaxDeletes(Integer.MAX_VALUE)
                                      .build();
        return request.table().newExpireSnapshots().config(config).expire();
    }

    static Object createTag(Request request) throws Exception {
        request.table().createTag(request.text("tag"), request.get("snapshot_id").longValue());
        return null;
    }

    static Object deleteTag(Request request) throws Exception {
        request.table().deleteTag(request.text("tag"));
        return null;
    }

    static Object createBranch(Request request) throws Exception {
        request.table().createBranch(request.text("branch"), request.text("tag"));
        return null;
    }
}
