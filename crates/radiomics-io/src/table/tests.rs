use proptest::prelude::*;
use radiomics_core::{Column, Place};

use super::*;

fn parsed(text: &str) -> Table {
    parse_table(text.as_bytes()).unwrap()
}

fn refusal(text: &str) -> String {
    parse_table(text.as_bytes()).unwrap_err().to_string()
}

#[test]
fn every_usual_way_of_saving_gives_the_same_table() {
    for text in [
        "id,time,site\n007,1234.5,Oslo\n7,-2,Lyon\n",
        "\u{feff}id,time,site\r\n007,1234.5,Oslo\r\n7,-2,Lyon\r\n,,\r\n",
        "id,time,site\r007,1234.5,Oslo\r7,-2,Lyon",
        "sep=;\nid;time;site\n007;1.234,5;Oslo\n7;−2;Lyon\n",
        "id\ttime\tsite\n007\t1 234,5\tOslo\n\n7\t-2\tLyon\n",
        "Cohort,,\nExported,2024,\n\nid,time,site\n007,\"1,234.5\",Oslo\n7,-2,Lyon\n",
        "id, time, site\n007, 1234.5, \"Oslo\",\n# checked\n7, -2, Lyon,\n",
        "| id | time | site |\n|---|---|---|\n| 007 | 1234.5 | Oslo |\n| 7 | -2 | Lyon |\n",
    ] {
        let table = parsed(text);
        assert_eq!(table.names().collect::<Vec<_>>(), ["id", "time", "site"], "{text}");
        assert_eq!(table.texts("id").unwrap(), ["007", "7"], "{text}");
        assert_eq!(table.numbers("time").unwrap(), [1234.5, -2.0], "{text}");
        assert_eq!(table.texts("site").unwrap(), ["Oslo", "Lyon"], "{text}");
    }
}

#[test]
fn other_encodings_are_decoded() {
    let utf16: Vec<u8> = "\u{feff}id\tsite\n1\tZürich\n".encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [&utf16[..], b"id;site\n1;Z\xfcrich\n"] {
        assert_eq!(parse_table(bytes).unwrap().texts("site").unwrap(), ["Zürich"]);
    }
}

#[test]
fn a_doubtful_mark_follows_the_other_columns_or_is_refused() {
    assert_eq!(parsed("a;b\n1.234;0,5\n").numbers("a").unwrap(), [1234.0]);
    assert_eq!(parsed("a;b\n1.234;0.5\n").numbers("a").unwrap(), [1.234]);
    assert_eq!(parsed("a,b\n1.234,5\n").numbers("a").unwrap(), [1.234]);
    assert!(refusal("a;b\n7;1\n1.234;5\n").starts_with("column `a`, line 3: the mark in `1.234`"));
    assert!(refusal("a,b\n\"1,234\",5\n").contains("`1,234`"));
}

#[test]
fn rows_know_their_lines() {
    let table = parsed("Title\r\n\r\nid,note\r\na,\"two\r\nlines\"\r\n\r\nb,x\r\n");
    assert_eq!([table.place(0), table.place(1)], [Place::Line(4), Place::Line(7)]);
}

#[test]
fn a_column_of_row_names_is_kept() {
    assert_eq!(parsed(",a\n0,5\n1,6\n").names().collect::<Vec<_>>(), ["column 1", "a"]);
}

#[test]
fn what_would_lose_or_shift_cells_is_refused() {
    assert!(refusal("a,b,c\n1,x,\n2,x,y,\n3,x,\n").starts_with("line 3 has 4 fields"));
    assert!(refusal("a,b,c\n1,2,3\n4,5").starts_with("line 3 has 2 fields"));
    assert!(refusal("a,b\n1,\"x\n2,y\n").contains("line 2 is never closed"));
    assert!(refusal("id,b\n1,2\nTotal,2\n").starts_with("line 3 is a row of `Total`"));
    assert!(refusal("1,2\n3,4\n").contains("header"));
    assert!(refusal("a,a\n1,2\n").contains("two columns are named `a`"));
    assert!(refusal("a,b\n").contains("no rows"));
    assert!(refusal("").contains("empty"));
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn the_reference_tables_give_their_rows_or_their_refusal() {
    let expected = radiomics_test_support::json("formats/expected.json");
    let mut checked = 0;
    for case in expected["cases"].as_array().unwrap() {
        let Some(path) = case["table"].as_str().filter(|path| cfg!(feature = "xlsx") || !path.ends_with("xlsx")) else {
            continue;
        };
        let table = read_table(radiomics_test_support::data(&format!("formats/{path}")));
        if let Some(rows) = case["rows"].as_array() {
            let table = table.unwrap();
            assert_eq!(table.row_count(), rows.len(), "{path}");
            for (row, cells) in rows.iter().enumerate() {
                for (name, value) in cells.as_object().unwrap() {
                    let cell = table.column(name).unwrap().cell(row);
                    match value.as_str() {
                        Some(text) => assert_eq!(cell.to_string().replace('\\', "/"), text, "{path}"),
                        None => assert_eq!(cell.number().filter(|number| !number.is_nan()), value.as_f64(), "{path}"),
                    }
                }
            }
            checked += 1;
        } else if case["options"].is_object() {
            let message = table.unwrap().outcomes("time", "event", None).unwrap_err().to_string();
            assert!(message.contains(case["error"]["mention_any"][0].as_str().unwrap()), "{path}: {message}");
            checked += 1;
        }
    }
    assert!(checked >= 10);
}

proptest! {
    #![proptest_config(radiomics_test_support::seeded(300))]

    #[test]
    fn what_is_written_reads_back(rows in prop::collection::vec(("[-=+@'\"a;,é]{0,4}[a=]", any::<f64>()), 1..6)) {
        let (texts, numbers): (Vec<String>, Vec<f64>) = rows.into_iter().unzip();
        let table = Table::new([Column::text("=id", &texts), Column::numbers("x", numbers.clone())]).unwrap();
        let mut bytes = Vec::new();
        write_csv(&table, &mut bytes).unwrap();
        for record in csv::Reader::from_reader(&bytes[..]).records() {
            let text = &record.unwrap()[0];
            prop_assert!(text.len() == 1 || !text.starts_with(['=', '+', '-', '@']));
        }
        let read = parse_table(&bytes).unwrap();
        prop_assert_eq!(read.texts("=id").unwrap(), texts);
        prop_assert_eq!(read.numbers("x").unwrap(), numbers);
    }

    #[test]
    fn no_text_causes_a_panic(text in "[-a1,;.\"\r\n\t '−]{0,40}") {
        if let Ok(table) = parse_table(text.as_bytes()) {
            prop_assert!(table.row_count() > 0);
        }
    }
}
