"""Pictures of a report's pages, exactly as the PDF will have them."""

import io

import pypdfium2

from engine.exports.pdf.document import pdf_of
from engine.pages.blocks import Report

_MOST_PAGES = 20


def proofs_of(report: Report, pixels_across: int) -> tuple[list[bytes], int]:
    """The first pages as PNG, and how many pages there are."""
    pictures = []
    with pypdfium2.PdfDocument(pdf_of(report)) as document:
        for page in (document[number] for number in range(min(len(document), _MOST_PAGES))):
            with io.BytesIO() as buffer:
                page.render(pixels_across / page.get_width()).to_pil().save(buffer, "PNG", compress_level=1)
                pictures.append(buffer.getvalue())
        return pictures, len(document)
