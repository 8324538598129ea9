"""What workbooks hold beside their values: merged and hidden cells, formulas, and how times are shown.

calamine reads values quickly and sees none of this. The libraries that do are slow, so they are asked only
what is needed.
"""
