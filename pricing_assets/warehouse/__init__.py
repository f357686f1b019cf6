"""DuckDB: table declarations, reading, committing and publishing."""
