import pytest
from openpyxl import load_workbook

from goodlearner.core.errors import UserError
from goodlearner.core.storage import local_file
from goodlearner.report.judgements import read_sheet, write_sheet

ROWS = [{"id": "t1", "source": "=SUM(1;2)", "value": "007"}, {"id": "t2", "source": "#N/A", "value": "-1/2"}]


def saved(folder, content):
    (folder / "sheet.csv").write_bytes(content)
    return local_file(str(folder / "sheet.csv"))


def test_every_sentence_is_text_and_a_sheet_in_use_is_never_overwritten(tmp_path):
    book = load_workbook(path := write_sheet(tmp_path, "table", ROWS))
    cells = [cell for row in book.active["B2:C3"] for cell in row]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        (text, "s") for text in ["=SUM(1;2)", "007", "#N/A", "-1/2"]
    ]
    book.active["D3"] = "Very good "
    book.save(path)
    assert write_sheet(tmp_path, "table", ROWS) == path
    assert read_sheet(local_file(str(path))) == {"t2": "very_good"}


@pytest.mark.parametrize(
    "content",
    [
        'id,source,translation,judgement\nt1,"a, ""b""\nc",ž,good\nt2,x,y,\nt3,x,y,×\n'.encode(),
        "\ufeffID;Source;Translation;Judgement;Note\r\nt1;a, b;ž;*;\r\n;;;;\r\nt3;x;y;BAD;hm\r\n".encode(),
        "judgement\tid\tsource\ngood\tt1\tž\nx\tt3\n".encode("cp1250"),
    ],
)
def test_reads_back_as_spreadsheets_save_it(content, tmp_path):
    assert read_sheet(saved(tmp_path, content)) == {"t1": "good", "t3": "bad"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"id,judgement\nt1,fine\n", "row 2: 'fine'"),
        (b"id,judgement\nt1,good\nt1,bad\n", "judged twice"),
        (b"t1,good\n", "must name the columns"),
        (b"", "must name the columns"),
    ],
)
def test_an_unclear_sheet_is_refused(content, message, tmp_path):
    with pytest.raises(UserError, match=message):
        read_sheet(saved(tmp_path, content))
