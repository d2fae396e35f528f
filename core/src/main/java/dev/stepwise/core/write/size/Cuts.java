package dev.stepwise.core.write.size;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** One partition's rows, in their order, cut into files of equal expected size. */
record Cuts(List<Segment> segments, List<Integer> firsts) {
    private static final int ALWAYS_TRIED = 16;

    /** Within what was promised, by a margin for the files that are not tried. */
    private static final double SMALLEST = 0.65;

    private static final double LARGEST = 1.6;

    /** The rows from a position up to the next segment's: their bytes as plain values, and the share of that on disk. */
    record Segment(long start, double plainBytes, double ratio) {
        double bytes() {
            return plainBytes * ratio;
        }
    }

    static Cuts of(List<Segment> segments, long target) {
        double total = segments.stream().mapToDouble(Segment::bytes).sum();
        double each = total / (double) Math.max(1, Math.round(total / (double) target));
        List<Integer> firsts = new ArrayList<>();
        double before = 0;
        long file = -1;
        for (int i = 0; i < segments.size(); i++) {
            long own = (long) ((before + segments.get(i).bytes() / 2) / each);
            if (own > file) {
                firsts.add(i);
                file = own;
            }
            before += segments.get(i).bytes();
        }
        return new Cuts(segments, firsts);
    }

    int files() {
        return firsts.size();
    }

    long[] starts() {
        return firsts.stream().mapToLong(first -> segments.get(first).start()).toArray();
    }

    private List<Segment> of(int file) {
        return segments.subList(firsts.get(file), file + 1 < files() ? firsts.get(file + 1) : segments.size());
    }

    double plainBytes() {
        return segments.stream().mapToDouble(Segment::plainBytes).sum();
    }

    double bytes(int file) {
        return of(file).stream().mapToDouble(Segment::bytes).sum();
    }

    /** The files that a trial writes: all of a few, and of many a sixteenth more, evenly spread. */
    int[] tried() {
        int count = Math.min(files(), ALWAYS_TRIED + files() / ALWAYS_TRIED);
        return IntStream.range(0, count)
                .map(i -> (int) ((long) i * (files() - 1) / Math.max(1, count - 1)))
                .toArray();
    }

    /** {@code measured} has the bytes of the files that were tried, by their number. */
    boolean fit(Map<Integer, Long> measured, long target) {
        return measured.values().stream()
                .allMatch(bytes ->
                        bytes <= LARGEST * (double) target && (files() == 1 || bytes >= SMALLEST * (double) target));
    }

    /** Cut anew, each segment taken to shrink as the nearest file did that was tried. */
    Cuts corrected(Map<Integer, Long> measured, long target) {
        TreeMap<Integer, Double> ratios = new TreeMap<>();
        measured.forEach((file, bytes) -> ratios.put(
                file, bytes / of(file).stream().mapToDouble(Segment::plainBytes).sum()));
        List<Segment> corrected = new ArrayList<>();
        for (int file = 0; file < files(); file++) {
            var before = requireNonNull(ratios.floorEntry(file));
            var after = requireNonNull(ratios.ceilingEntry(file));
            double ratio = (file - before.getKey() <= after.getKey() - file ? before : after).getValue();
            of(file).forEach(segment -> corrected.add(new Segment(segment.start(), segment.plainBytes(), ratio)));
        }
        return of(corrected, target);
    }
}
