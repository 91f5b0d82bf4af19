"""What people read: the committee pack, its workbook, and the report on the published methods."""
