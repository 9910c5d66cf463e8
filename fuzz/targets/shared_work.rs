//! Any text as what a share link, the browser's storage or a downloaded work holds. It is refused, or opens as a work
//! that can be shared again unchanged. The browser itself undoes a link's base64 and zlib.

#![no_main]
#![allow(dead_code, reason = "the page's files are taken whole, which spares the target a browser's libraries")]

#[path = "../../web-ui/src/source.rs"]
mod source;
#[path = "../../web-ui/src/view.rs"]
mod view;
#[path = "../../web-ui/src/work.rs"]
mod work;

use work::Work;

podfit_fuzz::text_target!(test);

fn test(json: &[u8]) {
    let Ok(work) = Work::from_json(&String::from_utf8_lossy(json)) else { return };
    assert!(!work.manifests().is_empty());
    assert!(source::find(&work.files, &work.open).is_some());
    for (place, file) in work.files.iter().enumerate() {
        assert!(source::find(&work.files[..place], &file.name).is_none());
        assert!(!file.text.contains('\r') && !file.text.starts_with('\u{feff}'));
        assert!(!file.name_on_disk().starts_with(['-', '.']) && !file.name_on_disk().contains(['/', ' ', '$']));
    }
    let again = work.to_json();
    assert!(Work::is_json(&again));
    assert_eq!(Work::from_json(&again), Ok(work));
}
