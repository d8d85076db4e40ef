import { Param } from '@nestjs/common';
import { ClusterName } from '@slipway/cluster-model';
import { parsed } from './parsed';

/** The cluster that a route's path names. */
export const Name = () => Param('name', parsed(ClusterName));
