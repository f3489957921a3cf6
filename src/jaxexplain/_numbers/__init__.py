"""Runs a traced function one operation at a time, and follows each NaN and infinity from birth."""
