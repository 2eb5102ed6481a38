import {
  type DocumentNode,
  type FieldNode,
  GraphQLError,
  Kind,
  type SelectionSetNode,
  valueFromASTUntyped,
} from "graphql";

const MAX_PAGE = 100;
const MAX_NODES = 500_000;

/** What GitHub checks before it runs a query, however little data there is. */
export function checkLimits(document: DocumentNode, given: Record<string, unknown>): void {
  const variables = { ...given };
  const fragments = document.definitions.filter((definition) => definition.kind === Kind.FRAGMENT_DEFINITION);

  function fieldsOf(set: SelectionSetNode | undefined): FieldNode[] {
    return (set?.selections ?? []).flatMap((selection) => {
      if (selection.kind === Kind.FIELD) return [selection];
      if (selection.kind === Kind.INLINE_FRAGMENT) return fieldsOf(selection.selectionSet);
      return fieldsOf(fragments.find(({ name }) => name.value === selection.name.value)?.selectionSet);
    });
  }

  function nodesOf(field: FieldNode): number {
    const children = fieldsOf(field.selectionSet);
    const below = children.reduce((sum, child) => sum + nodesOf(child), 0);
    if (!children.some(({ name }) => name.value === "nodes" || name.value === "edges")) return below;
    const sizes = (field.arguments ?? [])
      .filter(({ name }) => name.value === "first" || name.value === "last")
      .map(({ value }) => valueFromASTUntyped(value, variables))
      .filter((size) => typeof size === "number");
    const [size] = sizes;
    if (size === undefined || sizes.length > 1) {
      throw new GraphQLError(`The \`${field.name.value}\` connection needs one of \`first\` and \`last\``);
    }
    if (size < 0 || size > MAX_PAGE) {
      throw new GraphQLError(`${size} records of \`${field.name.value}\` is outside the limit of ${MAX_PAGE}`);
    }
    return size * (1 + below);
  }

  for (const operation of document.definitions.filter((definition) => definition.kind === Kind.OPERATION_DEFINITION)) {
    for (const { variable, defaultValue } of operation.variableDefinitions ?? []) {
      if (defaultValue) variables[variable.name.value] ??= valueFromASTUntyped(defaultValue);
    }
    const nodes = fieldsOf(operation.selectionSet).reduce((sum, field) => sum + nodesOf(field), 0);
    if (nodes > MAX_NODES)
      throw new GraphQLError(`This query asks for up to ${nodes} nodes; the limit is ${MAX_NODES}`);
  }
}
