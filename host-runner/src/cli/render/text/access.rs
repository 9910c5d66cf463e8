use podfit::api::ResizeAccess;

use super::kind_and_name;
use crate::render::page::Page;
use crate::render::table::{Cell, titles};

pub(super) fn render(page: &mut Page, access: &[ResizeAccess]) {
    if !access.is_empty() {
        page.heading("Who can patch pods/resize");
        page.table(2, [titles(["SUBJECT", "WHERE", "THROUGH"])].into_iter().chain(access.iter().map(row)));
    }
}

fn row(ResizeAccess { subject, namespace, role, rule, .. }: &ResizeAccess) -> [Cell; 3] {
    let who = match subject.namespace.as_str() {
        "" => kind_and_name(&subject.kind, &subject.name),
        home => kind_and_name(&subject.kind, &format!("{home}:{}", subject.name)),
    };
    let mut through = kind_and_name(&role.kind, &role.name);
    through += &match &rule.file {
        None => ", a default role".to_owned(),
        Some(_) if rule.role == role.name => format!(" rules[{}]", rule.index),
        Some(_) => format!(", from {} rules[{}]", rule.role, rule.index),
    };
    if !rule.resource_names.is_empty() {
        through += &format!(", only for {}", rule.resource_names.join(", "));
    }
    [Cell::plain(who), Cell::plain(namespace.as_deref().unwrap_or("cluster-wide")), Cell::plain(through)]
}
