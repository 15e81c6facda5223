import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.deletionvectors.Bitmap64DeletionVector;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.fs.Path;
import org.apache.paimon.index.DeletionVectorMeta;
import org.apache.paimon.index.GlobalIndexMeta;
import org.apache.paimon.index.IndexFileHandler;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataFilePathFactory;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DeletionFile;
import org.apache.paimon.utils.DataEvolutionUtils;
import org.apache.paimon.utils.RangeHelper;

/** The live entries of the data and index manifests, as Java decodes them. */
final class Listings {
    static List<ManifestEntry> liveFiles(FileStoreTable table) {
        return table.store().newScan().plan().files();
    }

    /** The file of each Data Evolution group that the group's deletion vector is filed under. */
    static List<ManifestEntry> anchors(FileStoreTable table) {
        RangeHelper<ManifestEntry> ranges =
                new RangeHelper<>(entry -> entry.file().nonNullRowIdRange());
        List<ManifestEntry> anchors = new ArrayList<>();
        for (List<ManifestEntry> group : ranges.mergeOverlappingRanges(liveFiles(table))) {
            anchors.add(DataEvolutionUtils.retrieveAnchorFile(group, ManifestEntry::file));
        }
        return anchors;
    }

    static List<Object> dataFiles(Request request) throws Exception {
        FileStoreTable table = request.table();
        List<Object> files = new ArrayList<>();
        for (ManifestEntry entry : liveFiles(table)) {
            DataFileMeta file = entry.file();
            DataFilePathFactory paths = table.store().pathFactory().createDataFilePathFactory(
                    entry.partition(), entry.bucket());
            Map<String, Object> fields = new HashMap<>();
            fields.put("path", paths.toPath(file).toUri().getPath());
            fields.put(
                    "partition", Values.printRow(entry.partition(), table.store().partitionType()));
            fields.put("bucket", entry.bucket());
            fields.put("total_buckets", entry.totalBuckets());
            fields.put("level", file.level());
            fields.put("size", file.fileSize());
            fields.put("row_count", file.rowCount());
            fields.put("delete_row_count", file.deleteRowCount().orElse(null));
            fields.put("min_sequence", file.minSequenceNumber());
            fields.put("max_sequence", file.maxSequenceNumber());
            fields.put("first_row_id", file.firstRowId());
            fields.put("creation_time",
                    Values.tagged("timestamp", file.creationTime().toLocalDateTime()));
            files.add(fields);
        }
        return files;
    }

    static List<Object> indexFiles(Request request) throws Exception {
        FileStoreTable table = request.table();
        IndexFileHandler handler = table.store().newIndexFileHandler();
        List<Object> files = new ArrayList<>();
        for (IndexManifestEntry entry : handler.scanEntries()) {
            IndexFileMeta file = entry.indexFile();
            Path path = handler.filePath(entry);
            Map<String, Object> fields = new HashMap<>();
            fields.put("path", path.toUri().getPath());
            fields.put(
                    "partition", Values.printRow(entry.partition(), table.store().partitionType()));
            fields.put("bucket", entry.bucket());
            fields.put("index_type", file.indexType());
            fields.put("size", file.fileSize());
            fields.put("row_count", file.rowCount());
            fields.put("vectors", vectors(table, path, file));
            fields.put("global_index", globalIndex(file.globalIndexMeta()));
            files.add(fields);
        }
        return files;
    }

    private static List<Object> vectors(FileStoreTable table, Path path, IndexFileMeta file)
            throws Exception {
        List<Object> vectors = new ArrayList<>();
        if (file.dvRanges() == null) {
            return vectors;
        }
        for (DeletionVectorMeta meta : file.dvRanges().values()) {
            DeletionFile location = new DeletionFile(
                    path.toString(), meta.offset(), meta.length(), meta.cardinality());
            DeletionVector vector = DeletionVector.read(table.fileIO(), location);
            List<Long> positions = new ArrayList<>();
            vector.forEachDeletedPosition(positions::add);
            Map<String, Object> fields = new HashMap<>();
            fields.put("data_file", meta.dataFileName());
            fields.put("cardinality", meta.cardinality());
            fields.put("bits", vector instanceof Bitmap64DeletionVector ? 64 : 32);
            fields.put("positions", positions);
            vectors.add(fields);
        }
        return vectors;
    }

    private static List<Object> globalIndex(GlobalIndexMeta meta) {
        if (meta == null) {
            return null;
        }
        return Arrays.asList(meta.rowRangeStart(), meta.rowRangeEnd(), meta.indexFieldId(),
                meta.extraFieldIds(), Values.printBytes(meta.indexMeta()),
                Values.printBytes(meta.sourceMeta()));
    }
}
