"""Slips that the program's own words speak for, each with the edit that undoes it."""
