package dev.stepwise.core.history;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.Optional;

/** Keeps one memo for each of a bounded number of queries. It never throws. */
public interface MemoStore {
    int MOST_QUERIES = 1000;

    Optional<Memo> read(String query);

    void write(String query, Memo memo);

    static MemoStore inMemory() {
        Cache<String, Memo> memos =
                CacheBuilder.newBuilder().maximumSize(MOST_QUERIES).build();
        return new MemoStore() {
            @Override
            public Optional<Memo> read(String query) {
                return Optional.ofNullable(memos.getIfPresent(query));
            }

            @Override
            public void write(String query, Memo memo) {
                memos.put(query, memo);
            }
        };
    }
}
