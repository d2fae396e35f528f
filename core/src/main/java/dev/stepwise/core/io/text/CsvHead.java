package dev.stepwise.core.io.text;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** What the start and the end of a CSV file show of it. */
record CsvHead(Kind kind, long bytes, String unendedLine) implements Serializable {
    private static final int HEAD_BYTES = 64 << 10;
    private static final int TAIL_BYTES = 4 << 10;

    /** Files of one kind are read together. {@code exactLineEnd} is empty unless they are {@link ExactCsv}. */
    record Kind(CsvLayout layout, boolean split, boolean compressed, String exactLineEnd) implements Serializable {
        boolean isExact() {
            return !exactLineEnd.isEmpty();
        }
    }

    static CsvHead of(Path file, Configuration hadoop, List<String> declared, CsvOptions options) throws IOException {
        long bytes = file.getFileSystem(hadoop).getFileStatus(file).getLen();
        boolean compressed = new CompressionCodecFactory(hadoop).getCodec(file) != null;
        boolean linesEndInOneByte = "\n".getBytes(Charset.forName(options.encoding())).length == 1;
        String head = text(file, hadoop, options);
        if (ExactCsv.isOne(file.getName())) {
            String header = head.substring(0, head.indexOf('\n') + 1);
            String lineEnd = header.endsWith("\r\n") ? "\r\n" : "\n";
            return new CsvHead(
                    new Kind(
                            CsvLayout.of(header.isEmpty() ? head : header, declared, options),
                            false,
                            compressed,
                            lineEnd),
                    bytes,
                    "");
        }
        return new CsvHead(
                new Kind(
                        CsvLayout.of(head, declared, options),
                        bytes > options.splitAbove() && !compressed && linesEndInOneByte,
                        compressed,
                        ""),
                bytes,
                compressed ? "" : unendedLine(file, bytes, hadoop, options));
    }

    /** The last line with the line feed before it, if the file ends in neither a quote nor a line feed. */
    private static String unendedLine(Path file, long bytes, Configuration hadoop, CsvOptions options)
            throws IOException {
        byte[] tail = new byte[(int) Math.min(bytes, TAIL_BYTES)];
        try (var stored = file.getFileSystem(hadoop).open(file)) {
            stored.readFully(bytes - tail.length, tail);
        }
        String text = new String(tail, Charset.forName(options.encoding()));
        return text.endsWith("\n") || text.strip().endsWith("\"") || !text.contains("\n")
                ? ""
                : text.substring(text.lastIndexOf('\n'));
    }

    static String text(Path file, Configuration hadoop, CsvOptions options) throws IOException {
        CompressionCodec codec = new CompressionCodecFactory(hadoop).getCodec(file);
        try (InputStream stored = file.getFileSystem(hadoop).open(file);
                InputStream text = codec == null ? stored : codec.createInputStream(stored)) {
            return new String(text.readNBytes(HEAD_BYTES), Charset.forName(options.encoding()));
        }
    }
}
