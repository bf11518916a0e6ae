"""Saying in words why processing went as it did."""
