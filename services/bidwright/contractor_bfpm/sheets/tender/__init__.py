"""A tender as a workbook: its rules, its bids, and one sheet for each member."""

from bidwright.contractor_bfpm.sheets.tender.read import read_tender, split_lots
from bidwright.contractor_bfpm.sheets.tender.write import member_sheets, tender_sheets

__all__ = ["member_sheets", "read_tender", "split_lots", "tender_sheets"]
