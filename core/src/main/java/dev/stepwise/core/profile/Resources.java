package dev.stepwise.core.profile;

/** What a reader may spend. */
record Resources(Prepass.Limits limits, Budget budget, SampleMemory memory) {}
