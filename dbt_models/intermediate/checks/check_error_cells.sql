select
    cells.insurer as filer,
    cells.quarter,
    cells.line,
    cells.item,
    'error_cell' as rule,
    {{ words('cells.item') }} || ' could not be read, as its cell holds ' || cells.error
    || '. Please recalculate the workbook, save it and send it again.' as message,
    cells.source
from {{ source('inputs', 'error_cells') }} as cells
inner join {{ source('inputs', 'run') }} as run on cells.quarter <= run.as_of
