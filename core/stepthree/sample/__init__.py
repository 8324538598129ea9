"""Roles applied to a table: filters, joins, groups, the ledger of rows and the split."""
