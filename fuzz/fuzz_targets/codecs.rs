//! JPEG-LS, JPEG, JPEG 2000 and RLE: the input is one frame, which is wrapped in a sound DICOM file.
#![no_main]

use radiomics_fuzz::{file_of, read_image};
use radiomics_io::ImageOptions;

fn element(file: &mut Vec<u8>, [group, number]: [u16; 2], vr: &[u8; 2], value: &[u8]) {
    file.extend([group.to_le_bytes(), number.to_le_bytes(), *vr, (value.len() as u16).to_le_bytes()].as_flattened());
    file.extend(value);
}

libfuzzer_sys::fuzz_target!(|frame: &[u8]| {
    let syntax = match frame {
        [0xff, 0xd8, ..] if memchr::memmem::find(frame, &[0xff, 0xf7]).is_some() => "1.2.840.10008.1.2.4.81",
        [0xff, 0xd8, ..] => "1.2.840.10008.1.2.4.57",
        [0..=4, 0, 0, 0, 64, ..] => "1.2.840.10008.1.2.5\0",
        _ => "1.2.840.10008.1.2.4.91",
    };
    let mut file = [&[0; 128][..], b"DICM"].concat();
    element(&mut file, [0x2, 0x10], b"UI", syntax.as_bytes());
    // The rows, columns and bits of the samples that seed this target.
    for (number, value) in [(0x10, 18_u16), (0x11, 22), (0x100, 16)] {
        element(&mut file, [0x28, number], b"US", &value.to_le_bytes());
    }
    file.extend(b"\xe0\x7f\x10\0OB\0\0\xff\xff\xff\xff\xfe\xff\0\xe0\0\0\0\0\xfe\xff\0\xe0");
    file.extend((frame.len() as u32).to_le_bytes());
    file.extend(frame);
    assert!(read_image(&file_of(&file), &ImageOptions::default()).is_some());
});
