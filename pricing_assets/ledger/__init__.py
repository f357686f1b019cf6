"""The ledger of deliveries: every version of every input file, from which raw tables follow."""
