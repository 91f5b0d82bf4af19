select * replace ({{ period('last_return') }} as last_return) from {{ ref('filing_status') }}
