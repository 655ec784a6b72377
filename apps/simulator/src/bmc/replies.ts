export interface Reply {
  status: number;
  headers?: Record<string, string>;
  body?: object;
  file?: Buffer;
}

/** An entry of Redfish's Base message registry. */
export function message(id: string, text: string, ...args: string[]): object {
  return {
    "@odata.type": "#Message.v1_1_1.Message",
    MessageId: `Base.1.18.1.${id}`,
    Message: text,
    MessageArgs: args,
    Resolution: id === "Success" ? "None." : "Correct the cause and send the request again.",
  };
}

export function failure(status: number, id: string, text: string, ...args: string[]): Reply {
  const error = { code: `Base.1.18.1.${id}`, message: text, "@Message.ExtendedInfo": [message(id, text, ...args)] };
  return { status, body: { error } };
}

export const SUCCESS: Reply = {
  status: 200,
  body: { "@Message.ExtendedInfo": [message("Success", "The request completed successfully.")] },
};

/** bmcweb's ordinary 401 has no body. */
export const UNAUTHORIZED: Reply = { status: 401, headers: { "WWW-Authenticate": "Basic" } };

export const NOT_ALLOWED = failure(405, "OperationNotAllowed", "This resource does not allow the HTTP method.");

export const notFound = (path: string): Reply =>
  failure(404, "ResourceNotFound", `There is no resource at ${path}.`, "Resource", path);
