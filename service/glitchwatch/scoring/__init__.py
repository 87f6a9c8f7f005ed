"""From events to verdicts, and from verdicts to incidents and builds. HTTP and the CLI both come here."""
