"""The committee pack: its sections in order, then a page for each insurer, then the annex."""

from importlib.resources import files

from markupsafe import Markup

from solvigil.report import insurer_pages
from solvigil.report.contents import PackContents
from solvigil.report.names import Row, anchor, title
from solvigil.report.page import environment
from solvigil.report.sections import SECTIONS, annex, asset_quality
from solvigil.report.series import Series
from solvigil.watchlist.reasons import RULE_NAMES


def pack(contents: PackContents) -> bytes:
    def link(row: Row) -> str:
        """A name that is not on the list has no page to go to."""
        found = contents.find(row)
        if found is None:
            return title(row)
        return Markup('<a href="#{}">{}</a>').format(anchor(found), title(row))

    templates = environment(contents.plan)
    templates.filters["link"] = link
    templates.globals |= {"contents": contents, "series": Series(contents), "rule_names": RULE_NAMES}
    templates.globals["asset_ratios"] = [*asset_quality.TO_EQUITY, "claims_payout_ratio"]
    sections = []
    for section in [*SECTIONS, annex]:
        name, context = section.__name__.rpartition(".")[2], section.context(contents)
        if context is not None:
            body = templates.get_template(f"sections/{name}.html").render(context)
            sections.append({"name": name, "title": section.TITLE, "body": Markup(body)})
    shown, folded = insurer_pages.render(contents, templates)
    plotly = (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
    page = templates.get_template("pack.html")
    return page.render(sections=sections, shown=shown, folded=folded, plotly=Markup(plotly)).encode()
