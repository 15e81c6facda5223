import org.apache.paimon.format.FileFormat;
import org.apache.paimon.format.FileFormatFactory;
import org.apache.paimon.format.parquet.ParquetFileFormat;

/**
 * Lance needs a native library, so this puts Parquet into the files of that name. All of the
 * table's metadata is as it would be.
 */
public final class LanceStandIn implements FileFormatFactory {
    @Override
    public String identifier() {
        return "lance";
    }

    @Override
    public FileFormat create(FormatContext context) {
        return new ParquetFileFormat(context) {
            @Override
            public String getFormatIdentifier() {
                return identifier();
            }
        };
    }
}
