# Both hooks run the podfit that is on PATH. They read the whole repository, because many findings span files.
- id: podfit
  name: podfit
  description: Tells what Kubernetes will do to your pods
  entry: podfit check
  args: [.]
  language: system
  pass_filenames: false
  files: \.(ya?ml|json|kyaml|tpl)$

- id: podfit-fix
  name: podfit --fix
  description: Makes podfit's mechanical fixes, and reports what is left
  entry: podfit check --fix
  args: [.]
  language: system
  pass_filenames: false
  files: \.(ya?ml|json|kyaml|tpl)$
