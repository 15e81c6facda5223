import java.util.Map;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.types.DataTypes;

/** An empty table with a BLOB column, which SQL can fill but not create. */
final class BlobTable {
    static final String NAME = "pictures";

    /** Returns the number of records written. */
    static long build(Warehouse warehouse) throws Exception {
        var options = Map.of("row-tracking.enabled", "true", "data-evolution.enabled", "true",
                "deletion-vectors.enabled", "true");
        warehouse.create(NAME,
                Schema.newBuilder()
                        .column("id", DataTypes.INT())
                        .column("image", DataTypes.BLOB())
                        .options(options));
        return 0;
    }
}
