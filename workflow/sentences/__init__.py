"""Teaching the bundled English models their sentences. `docs/sentences.md` describes it."""
