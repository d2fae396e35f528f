package dev.stepwise.core.profile;

import java.util.function.IntSupplier;

/** What a reader may spend, and what earlier queries have read. */
record Resources(Prepass.Limits limits, IntSupplier sampleRows, Budget budget, SampleMemory memory, KeptReads kept) {}
