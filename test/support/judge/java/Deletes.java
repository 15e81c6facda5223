import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.paimon.Snapshot;
import org.apache.paimon.deletionvectors.Bitmap64DeletionVector;
import org.apache.paimon.deletionvectors.BitmapDeletionVector;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.deletionvectors.append.BaseAppendDeleteFileMaintainer;
import org.apache.paimon.index.IndexFileHandler;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.Range;

/** Prepares a delete by deletion vectors, on a Data Evolution or a plain append table. */
final class Deletes {
    static List<CommitMessage> prepare(Request request) throws Exception {
        FileStoreTable table = request.table();
        String column = request.text("column");
        Set<Object> doomed = new HashSet<>();
        for (JsonNode value : request.get("values")) {
            doomed.add(Values.parse(value, table.rowType().getField(column).type()));
        }

        boolean evolving = table.coreOptions().dataEvolutionEnabled();
        Map<Long, Object> byRowId = evolving ? Reads.byRowId(table, column) : null;
        Map<Bucket, BaseAppendDeleteFileMaintainer> maintainers = new HashMap<>();
        for (ManifestEntry entry : evolving ? Listings.anchors(table) : Listings.liveFiles(table)) {
            List<Object> values =
                    evolving ? groupValues(entry, byRowId) : fileValues(table, entry, column);
            DeletionVector vector = table.coreOptions().deletionVectorBitmap64()
                    ? new Bitmap64DeletionVector()
                    : new BitmapDeletionVector();
            for (int position = 0; position < values.size(); position++) {
                if (doomed.contains(values.get(position))) {
                    vector.delete(position);
                }
            }
            if (!vector.isEmpty()) {
                Bucket bucket = new Bucket(entry.partition(), entry.bucket());
                maintainers.computeIfAbsent(bucket, key -> maintainer(table, key))
                        .notifyNewDeletionVector(entry.file().fileName(), vector);
            }
        }
        return maintainers.values().stream().map(maintainer -> persist(table, maintainer)).toList();
    }

    private static List<Object> groupValues(ManifestEntry anchor, Map<Long, Object> byRowId) {
        Range range = anchor.file().nonNullRowIdRange();
        List<Object> values = new ArrayList<>();
        for (long rowId = range.from; rowId <= range.to; rowId++) {
            values.add(byRowId.get(rowId));
        }
        return values;
    }

    /** The split carries no deletion vector, so a value's place in the list is its position. */
    private static List<Object> fileValues(FileStoreTable table, ManifestEntry entry, String column)
            throws Exception {
        DataSplit split =
                DataSplit.builder()
                        .withPartition(entry.partition())
                        .withBucket(entry.bucket())
                        .withBucketPath(table.store()
                                                .pathFactory()
                                                .bucketPath(entry.partition(), entry.bucket())
                                                .toString())
                        .withDataFiles(List.of(entry.file()))
                        .rawConvertible(true)
                        .build();
        RowType type = table.rowType().project(List.of(column));
        List<Object> values = new ArrayList<>();
        table.newReadBuilder().withReadType(type).newRead().createReader(split).forEachRemaining(
                row -> values.add(Values.field(row, type, 0)));
        return values;
    }

    private static BaseAppendDeleteFileMaintainer maintainer(FileStoreTable table, Bucket bucket) {
        IndexFileHandler handler = table.store().newIndexFileHandler();
        Snapshot base = table.latestSnapshot().orElseThrow();
        if (table.bucketMode() == BucketMode.BUCKET_UNAWARE) {
            return BaseAppendDeleteFileMaintainer.forUnawareAppend(
                    handler, base, bucket.partition());
        }
        return BaseAppendDeleteFileMaintainer.forBucketedAppend(
                handler, base, bucket.partition(), bucket.number());
    }

    private static CommitMessage persist(
            FileStoreTable table, BaseAppendDeleteFileMaintainer maintainer) {
        List<IndexFileMeta> added = new ArrayList<>();
        List<IndexFileMeta> removed = new ArrayList<>();
        for (IndexManifestEntry entry : maintainer.persist()) {
            (entry.kind() == FileKind.ADD ? added : removed).add(entry.indexFile());
        }
        DataIncrement increment =
                new DataIncrement(List.of(), List.of(), List.of(), added, removed);
        return Commits.message(maintainer.getPartition(), maintainer.getBucket(), table, increment);
    }
}
