"""A contract for lint-imports: no package imports another's private modules.

A package whose own name starts with an underscore offers the names in its ``__init__.py``, and
keeps its modules. The modules of ``_core`` are for everyone.
"""

from importlinter import Contract, ContractCheck, output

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
    def check(self, graph, verbose):
        found = sorted(
            f"{importer} -> {imported}"
            for importer in graph.modules
            for imported in graph.find_modules_directly_imported_by(importer)
            if is_off_limits(importer, imported)
        )
        return ContractCheck(kept=not found, metadata={"found": found})

    def render_broken_contract(self, check):
        for line in check.metadata["found"]:
            output.print_error(line, bold=False)
