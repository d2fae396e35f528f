package dev.stepwise.core.history;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.Optional;

/** Keeps one entry for each of a bounded number of queries. It never throws. */
public interface HistoryStore {
    int MOST_QUERIES = 1000;

    Optional<HistoryEntry> read(String query);

    void write(String query, HistoryEntry entry);

    static HistoryStore inMemory() {
        Cache<String, HistoryEntry> entries =
                CacheBuilder.newBuilder().maximumSize(MOST_QUERIES).build();
        return new HistoryStore() {
            @Override
            public Optional<HistoryEntry> read(String query) {
                return Optional.ofNullable(entries.getIfPresent(query));
            }

            @Override
            public void write(String query, HistoryEntry entry) {
                entries.put(query, entry);
            }
        };
    }
}
