"""Work that is cut into shards, shared among workers, and resumed after a stop."""
