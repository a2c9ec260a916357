"""A contract for lint-imports: no package imports another's private modules.

A package whose own name starts with an underscore offers its ``__all__``, and keeps its modules.
The modules of ``_core`` are for everyone.
"""

from importlinter import Contract, ContractCheck, fields, output
from importlinter.application.contract_utils import AlertLevel, remove_ignored_imports

ROOMS = ("helpers.practice._authoring", "helpers.practice._judge", "helpers.practice._learner")


def package_of(module):
    first_three = ".".join(module.split(".")[:3])
    return first_three if first_three in ROOMS else ".".join(module.split(".")[:2])


def is_off_limits(importer, imported):
    home = package_of(imported)
    if home in (imported, package_of(importer), "helpers._core"):
        return False
    return imported.startswith("helpers.") and "._" in imported


class PrivateImports(Contract):
    ignore_imports = fields.SetField(subfield=fields.ImportExpressionField(), required=False)

    def check(self, graph, verbose):
        warnings = remove_ignored_imports(graph, self.ignore_imports, AlertLevel.WARN)
        found = sorted(
            f"{importer} -> {imported}"
            for importer in graph.modules
            for imported in graph.find_modules_directly_imported_by(importer)
            if is_off_limits(importer, imported)
        )
        return ContractCheck(kept=not found, warnings=warnings, metadata={"found": found})

    def render_broken_contract(self, check):
        for line in check.metadata["found"]:
            output.print_error(line, bold=False)
