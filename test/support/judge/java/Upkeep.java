import java.lang.reflect.Method;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.paimon.Snapshot;
import org.apache.paimon.consumer.Consumer;
import org.apache.paimon.consumer.ConsumerManager;
import org.apache.paimon.operation.PartitionExpire;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.partition.PartitionTimeExtractor;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.stats.Statistics;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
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

    static Object dropPartition(Request request) throws Exception {
        request.catalog().dropPartitions(
                request.identifier(), List.of(request.textMap("partition")));
        return null;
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

    /** As after a commit: by the table's options, and the request's on top of them. */
    static Object expireSnapshotsByOptions(Request request) throws Exception {
        FileStoreTable table = request.table();
        return table.newExpireSnapshots().config(table.coreOptions().expireConfig()).expire();
    }

    static Object expireChangelogs(Request request) throws Exception {
        FileStoreTable table = request.table();
        return table.newExpireChangelog().config(table.coreOptions().expireConfig()).expire();
    }

    /** Commits a statistics file, as ANALYZE does, with no figures for the columns. */
    static Object analyze(Request request) throws Exception {
        FileStoreTable table = request.table();
        Snapshot latest = table.snapshotManager().latestSnapshot();
        try (BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
            commit.updateStatistics(new Statistics(latest.id(), latest.schemaId(), 0L, 0L));
        }
        return null;
    }

    static Object rollBack(Request request) throws Exception {
        request.table().rollbackTo(request.get("snapshot_id").longValue());
        return null;
    }

    static Object setConsumer(Request request) throws Exception {
        ConsumerManager consumers = request.table().consumerManager();
        if (request.has("next_snapshot_id")) {
            consumers.resetConsumer(request.text("consumer"),
                    new Consumer(request.get("next_snapshot_id").longValue()));
        } else {
            consumers.deleteConsumer(request.text("consumer"));
        }
        return null;
    }

    static Object deleteBranch(Request request) throws Exception {
        request.table().deleteBranch(request.text("branch"));
        return null;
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
